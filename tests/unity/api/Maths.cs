namespace UnityEngine
{
    public struct Mathf
    {
        public static extern float Min(float a, float b);
        public static extern int Min(int a, int b);
        public static extern float Max(float a, float b);
        public static extern int Max(int a, int b);
        public static extern float Clamp(float value, float min, float max);
    }

    public struct Vector2
    {
        public float x, y;
        public extern Vector2(float x, float y);
    }

    public struct Vector3
    {
        public float x, y, z;
        public extern Vector3(float x, float y, float z);
        public extern float this[int index] { get; set; }
        public extern float magnitude { get; }
        public extern Vector3 normalized { get; }
        public static extern Vector3 one { get; }
        public static extern Vector3 up { get; }
        public static extern Vector3 operator +(Vector3 a, Vector3 b);
        public static extern Vector3 operator -(Vector3 a, Vector3 b);
        public static extern Vector3 operator *(float d, Vector3 a);
        public static extern bool operator ==(Vector3 lhs, Vector3 rhs);
        public static extern bool operator !=(Vector3 lhs, Vector3 rhs);
    }

    public struct Vector4
    {
        public extern Vector4(float x, float y, float z, float w);
        public static extern Vector4 zero { get; }
        public extern float this[int index] { get; set; }
    }

    public struct Quaternion
    {
        public static extern Quaternion identity { get; }
        public static extern Quaternion Euler(float x, float y, float z);
    }

    public struct Matrix4x4
    {
        public float m00, m02, m03, m11, m13, m20, m22, m23, m33;
        public static extern Matrix4x4 Translate(Vector3 vector);
    }

    public struct Bounds
    {
        public extern Bounds(Vector3 center, Vector3 size);
        public extern Vector3 center { get; set; }
        public extern Vector3 extents { get; set; }
        public extern Vector3 size { get; set; }
        public extern Vector3 min { get; set; }
        public extern Vector3 max { get; set; }
        public extern void Encapsulate(Bounds bounds);
    }

    public struct Plane { }

    public struct Color
    {
        public extern Color(float r, float g, float b);
        public extern Color(float r, float g, float b, float a);
        public static extern Color white { get; }
        public static extern Color yellow { get; }
    }

    public struct Color32 { public static extern implicit operator Color32(Color c); }

    public sealed class GeometryUtility
    {
        public static extern void CalculateFrustumPlanes(Camera camera, Plane[] planes);
        public static extern bool TestPlanesAABB(Plane[] planes, Bounds bounds);
    }
}
