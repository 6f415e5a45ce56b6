using System;
using System.Collections.Generic;
using Orogen.Levels.Core;
using UnityEngine;

namespace Orogen.Levels
{
    /// <summary>The capsules of the trees and rocks in a square that follows the viewer.</summary>
    internal sealed class Trunks
    {
        public readonly FollowingSquare Square = new FollowingSquare();

        /// <summary>Whether the square has moved, or a chunk in it has come or gone, since it was collected.</summary>
        public bool IsStale;

        readonly ChunkStage stage;
        readonly CapsuleCollider[] shapes;
        readonly bool[] solid;
        readonly List<Plant> plants = new List<Plant>();

        public Trunks(LevelData level, ChunkStage stage)
        {
            this.stage = stage;
            shapes = Array.ConvertAll(
                level.plants, kind => kind.prefab == null ? null : kind.prefab.GetComponent<CapsuleCollider>());
            solid = Array.ConvertAll(shapes, shape => shape != null);
            stage.Changed += copy => IsStale |= Square.Chunks.Contains(copy);
        }

        /// <param name="place">In the level's coordinates.</param>
        public void Follow(Vector3 place, float radius) =>
            IsStale |= Square.Follow(stage.Grid, place.x, place.z, radius);

        /// <summary>The capsules are upright, and in the world's coordinates.</summary>
        /// <param name="withTrees">Whether to include those of a Terrain, whose own collider has them.</param>
        public IEnumerable<(Vector3 Middle, float Radius, float Height)> Collect(bool withTrees)
        {
            IsStale = false;
            plants.Clear();
            stage.CollectPlants(Square, solid, withTrees, plants);
            foreach (var plant in plants)
            {
                var shape = shapes[plant.Prototype];
                var middle = new Vector3(plant.X, plant.Y + plant.Scale * shape.center.y, plant.Z);
                yield return (middle, plant.Scale * shape.radius, plant.Scale * shape.height);
            }
        }
    }
}
