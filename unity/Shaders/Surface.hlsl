// What passes between a pipeline's passes and a surface. A surface defines these three functions:
//
//   float SurfaceRise(OrogenSpot spot)                       how far a vertex is lifted
//   OrogenLook SurfaceLook(OrogenSpot spot)                  a pixel before it is lit
//   float4 SurfaceColour(OrogenLook look, OrogenLight light) and after

// The built-in pipeline's macros need the names "vertex" and "normal".
struct OrogenVertex
{
    float4 vertex : POSITION;
    float3 normal : NORMAL;
    float4 colour : COLOR;
    float2 firstUv : TEXCOORD0;
    float2 secondUv : TEXCOORD1;
    UNITY_VERTEX_INPUT_INSTANCE_ID
};

// In the world's coordinates.
struct OrogenSpot
{
    float3 position : TEXCOORD1;
    float3 normal : TEXCOORD2;
    float4 colour : TEXCOORD3;
    float4 uvs : TEXCOORD4;
};

struct OrogenLook
{
    float3 albedo;
    float3 normal;
    float opacity;
    // How much of the surface reflects, and how much of it is there at all.
    float mirror;
    float cover;
};

struct OrogenLight
{
    // The albedo under all lights.
    float3 diffuse;
    // The ambient light from the direction that the surface mirrors.
    float3 sky;
    float3 sun;
    float3 toSun;
    float3 toEye;
};

OrogenSpot SpotOfVertex(OrogenVertex v, float3 position, float3 normal)
{
    OrogenSpot spot;
    spot.position = position;
    spot.normal = normal;
    spot.colour = v.colour;
    spot.uvs = float4(v.firstUv, v.secondUv);
#if defined(UNITY_COLORSPACE_GAMMA)
    spot.colour.rgb = pow(max(v.colour.rgb, 1e-6), 1 / 2.2);
#endif
    return spot;
}

// The shares of a texture that is laid along X, Y and Z, so that it streaks on no wall.
float3 SideShares(float3 normal)
{
    float3 shares = normal * normal;
    shares *= shares;
    shares *= shares;
    return shares / max(shares.x + shares.y + shares.z, 1e-12);
}
